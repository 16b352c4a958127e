"""What this analysis says, in English and Chinese."""

from tallymark.messages.message import Phrasebook

say = Phrasebook(
    {
        "leaderboard": ("Leaderboard", "模型排名"),
        "page.leaderboard": (
            "Any model that is tied for the lead could be the best on new rows. Differences are from the baseline.",
            "并列领先的模型都有可能在新样本上表现最好。差值均相对于基线。",
        ),
        "plot.tied": ("Tied for the lead", "并列领先"),
        "plot.behind": ("Clearly behind", "明显落后"),
    }
)
