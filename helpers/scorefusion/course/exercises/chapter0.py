"""The opening chapter's practice exercise."""

from scorefusion.course.checking import Choice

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
    )
}
