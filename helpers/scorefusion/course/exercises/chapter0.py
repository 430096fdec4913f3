"""The opening chapter's practice exercise and quiz."""

from scorefusion.course.checking import Choice
from scorefusion.course.quiz import Question

EXERCISES = {
    "0.1": Choice(
        hint="Count the accesses of each class. Which of them does such a system get right?",
        answer="c",
        explanation="It is right on all 40,000 impostor accesses and wrong on the 600 client "
        "accesses: 40,000 / 40,600, or 98.5%. Accuracy mostly measures how the test was put "
        "together, so this course counts the two kinds of error apart.",
        mistakes={
            "a": "That is the share of *clients* it gets right. Accuracy counts impostors too.",
            "b": "That would be so if the classes were equally large. Look at the counts again.",
        },
    ),
}

QUIZ = [
    Question(
        "Bo stands at the door and says that he is Ada. Both are enrolled. What is this access?",
        {
            "A client access, because Bo is enrolled": "The class depends on the claim. Bo is "
            "a client only when he gives his own name.",
            "An impostor access": "The true identity differs from the claimed one.",
            "It depends on whether the door opens": "That is the decision, which may be right "
            "or wrong. The class is the truth that we compare it with.",
        },
        "An impostor access",
    ),
    Question(
        "Why can two experts together make fewer errors than either alone?",
        {
            "They often fail on different accesses": "When one fails, the other can correct it. "
            "Two copies of one expert would gain nothing.",
            "The sum of two scores is larger": "The impostors' scores are added too. The size of "
            "a score means nothing without a threshold.",
            "One of them is always right": "Sometimes both are wrong. It is enough that this "
            "is rare.",
        },
        "They often fail on different accesses",
    ),
    Question(
        "What does one row of a score table describe?",
        {
            "One person": "A person appears in many rows, as the claimed or the true identity.",
            "One expert": "Each expert is a column.",
            "One access": "It holds who was claimed, who came, and a score from each expert.",
        },
        "One access",
    ),
]
