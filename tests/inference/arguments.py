"""Small corpora written for the tests."""

UNIFORMS = {
    "id": "uniforms",
    "premises": [
        "School uniforms make it harder to tease a child about cheap clothes.",
        "Parents spend less when the school settles what to wear.",
        "In a crowd, school uniforms let teachers spot a stranger at once.",
    ],
    "conclusion": "Wearing a uniform at school protects pupils",
}
REACTORS = {
    "id": "reactors",
    "premises": [
        "Nuclear power gives electricity on dark and windless days.",
        "A reactor needs little land.",
        "France cut its emissions quickly with nuclear power.",
    ],
    "conclusion": "Nuclear power is a dependable source of clean energy",
}
TOPICS = [
    "Homework",
    "Tourism",
    "Gambling",
    "Advertising",
    "Recycling",
    "Censorship",
    "Boxing",
    "Fracking",
    "Lobbying",
    "Hunting",
    "Night trains",
    "Rent control",
    "Free buses",
    "Wind farms",
    "Open borders",
    "Sugar taxes",
    "Remote work",
    "Public libraries",
]


def corpus():
    return [
        {
            "id": topic,
            "premises": [
                "Many people have strong opinions.",
                f"{topic} can change how a town spends its money.",
                f"Studies show that {topic.lower()} can matter to families.",
            ],
            "conclusion": f"{topic} can do much good",
        }
        for topic in TOPICS
    ]


def idebate_records(debates=667):
    return [
        {
            "_debate_id": str(1000 + debate),
            "_claim_id": f"{1000 + debate}_0",
            "_claim": "Zoos are cruel",
            "_argument_sentences": {"x_0_10": "Last -LRB- really -RRB- .", "x_0_2": "Cages are n't homes ."},
        }
        for debate in range(debates)
    ]
