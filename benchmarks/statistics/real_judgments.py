"""Readers of public judgment files. Each takes the files' folder, and gives a table and its scale.

formality: Krishna, Wieting and Iyyer (2020).  coherence, fluency: ReproHum (van Miltenburg, 2023 and 2024).
e2e: Novikova, Dusek and Rieser (2018).  stories: Jin, Kadam and Wanvarie (2022).  taxonomy: LEOKA_ML (Osorio).
entailment: Snow, O'Connor, Jurafsky and Ng (2008).  weather: the ActiveCrowdToolkit (Venanzi et al. 2015).
"""

import json

import pandas as pd

from analytics.statistics import Scale


def pick(table, item, rater, label):
    return pd.DataFrame({"item": table[item], "rater": table[rater], "label": table[label]})


def formality(folder):
    table = pd.read_csv(folder / "mturk_paraphrase_formality.csv", index_col=False)
    same = "approximately the same meaning"
    order = [
        "no paraphrase relationship",
        f"{same}, but the rewritten sentence is ungrammatical",
        f"{same} and the rewritten sentence is grammatical",
    ]
    return pick(table, "HITId", "WorkerId", "Answer.semantic-similarity.label"), Scale("ordinal", order)


def coherence(stray):
    def read(folder):
        frame = pick(
            pd.read_excel(folder / "mturk_reprohum_coherence.xlsx", engine="openpyxl"),
            "HITId",
            "WorkerId",
            "Answer.best_coh",
        )
        return frame if stray else frame[frame["label"].astype(str) != "5"], None

    return read


def e2e(criterion):
    def read(folder):
        table = pd.read_csv(folder / "crowdflower_e2e_likert.csv")
        return pick(table, "mr_id", "_worker_id", criterion).assign(system=table["team"]), Scale(
            "ordinal", range(1, 7)
        )

    return read


def stories(folder):
    table = pd.read_csv(folder / "toloka_story_coherence.tsv", sep="\t")
    return pick(table, "ASSIGNMENT:task_id", "ASSIGNMENT:worker_id", "OUTPUT:category"), None


def taxonomy(branch):
    def read(folder):
        rows = [
            (task["id"], annotation["completed_by"]["id"], result["value"]["taxonomy"])
            for task in json.loads((folder / "labelstudio_leoka_team1.json").read_text())
            for annotation in task["annotations"]
            for result in annotation["result"]
            if result["from_name"] == "Category"
        ]
        frame = pd.DataFrame(rows, columns=["item", "rater", "label"])
        chosen = [
            sorted("/".join(path) for path in paths if branch in (None, path[0])) for paths in frame["label"]
        ]
        return frame.assign(label=["; ".join(paths) for paths in chosen]), None

    return read


def fluency(folder):
    table = pd.read_excel(folder / "wide_reprohum_fluency.xlsx", engine="openpyxl")
    return table.melt("item", [f"{n:03}" for n in range(1, 11)], "rater", "label"), None


def entailment(folder):
    table = pd.read_csv(folder / "gold_rte_snow2008.tsv", sep="\t")
    return pick(table, "orig_id", "!amt_worker_ids", "response").assign(answer=table["gold"]), Scale(
        "nominal"
    )


def weather(folder):
    names = ["rater", "item", "label", "answer", "seconds"]
    return pd.read_csv(folder / "gold_weather_sentiment.csv", names=names), Scale("nominal")
