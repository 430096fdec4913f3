"""What the notebooks use to talk to the reader: text, figures, live controls and exercises."""

from scorefusion.course.checking import agree, check, solved
from scorefusion.course.live import Live
from scorefusion.course.output import say, show, show_table, use_style
from scorefusion.course.page import Course, start
from scorefusion.course.quiz import quiz

__all__ = [
    "Course",
    "Live",
    "agree",
    "check",
    "quiz",
    "say",
    "show",
    "show_table",
    "solved",
    "start",
    "use_style",
]
