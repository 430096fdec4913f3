"""What the notebooks use to talk to the reader: text, figures, live controls and exercises."""

from scorefusion.course.checking import check, solved
from scorefusion.course.live import Live
from scorefusion.course.page import Course, say, show, show_table, start, use_style

__all__ = ["Course", "Live", "check", "say", "show", "show_table", "solved", "start", "use_style"]
