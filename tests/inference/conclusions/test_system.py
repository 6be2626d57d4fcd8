import csv

import pytest

from inference.systems import load_system

pytestmark = pytest.mark.models

FOR = ["Public libraries give poor children access to books.", "Public libraries strengthen communities."]
AGAINST = ["Gambling ruins families.", "Gambling is addictive and leads to crime."]


def test_a_conclusion_states_the_target_and_the_premises_stance():
    rows = [{"premises": FOR}, {"premises": []}, {"premises": AGAINST}]
    first, empty, second = load_system("conclusion").predict(rows)
    assert first.output == "Public libraries should be supported."
    assert second.output == "Gambling should be opposed."
    assert (empty.output, empty.problem) == (None, "The argument has no premises.")


def test_the_stance_is_towards_the_target_and_not_the_tone_of_the_text():
    from inference.conclusions.stance import is_in_favour, load_stance

    head, premises = load_stance(None, "cpu"), ["Vaccines prevent measles, which kills children."]
    assert is_in_favour(head, premises, "Vaccines")
    assert not is_in_favour(head, premises, "Measles")


def test_reproduce_sets_the_stance_step_beside_the_training_majority(tmp_path):
    from inference.reproduction.stance import reproduce

    training = [("train", "War", -1), ("train", "Theft", -1), ("train", "Smog", -1)]
    training += [("train", "Peace", 1), ("train", "Art", 1)]
    records = [
        {
            "topicId": target,
            "split": split,
            "topicTarget": target,
            "claims.claimCorrectedText": f"{target} {'helps' if stance > 0 else 'harms'} people",
            "claims.claimTarget.text": target,
            "claims.claimTarget.span.start": 0,
            "claims.claimTarget.span.end": len(target),
            "claims.claimSentiment": stance,
            "claims.targetsRelation": 1,
        }
        for split, target, stance in [*training, ("test", "Sport", 1)]
    ]
    with (tmp_path / "claims.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, records[0])
        writer.writeheader()
        writer.writerows(records)
    table = reproduce(tmp_path / "claims.csv", tmp_path, device="cpu").read_text()
    assert "| The claim's own target | 1 | 0.000 (0.00–0.00) | 1.000 (1.00–1.00) |" in table
