"""The reward functions, called as TRL and verl call them."""

import functools
import importlib
import json
import multiprocessing
import pickle
import random
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from runs import run

import reachmap as rm
from reachmap.rewards import Grader, accuracy, compute_score

RIGHT, WRONG = "<think>8*3?</think>\n<answer>8/(3-8/3)</answer>", "<answer>8*3</answer>"
PUZZLE = {"numbers": [3, 3, 8, 8], "target": 24}


def as_trl(reward, completions, **row):
    """TRL's GRPO trainer passes every column of the data set as a list, and some objects of its own."""
    columns = {name: [cell] * len(completions) for name, cell in (row or {"nums": [3, 3, 8, 8], "target": 24}).items()}
    extras = {"trainer_state": object(), "log_extra": print, "log_metric": print}
    prompts, ids = ["Make 24."] * len(completions), [[1]] * len(completions)
    return reward(prompts=prompts, completions=completions, completion_ids=ids, **columns, **extras)


def as_verl(reply, ground_truth=PUZZLE, extra_info=None, **reward_kwargs):
    """verl imports `pkg://reachmap.rewards`, and binds the configuration's `reward_kwargs` to the function."""
    reward = functools.partial(importlib.import_module("reachmap.rewards").compute_score, **reward_kwargs)
    return reward(data_source="countdown", solution_str=reply, ground_truth=ground_truth, extra_info=extra_info)


def said(content, role="assistant"):
    return {"role": role, "content": content}


def test_a_completion_is_text_or_the_assistant_s_last_message():
    right = [
        RIGHT,
        np.str_(RIGHT),
        [said(RIGHT)],
        [said([{"type": "image"}, {"type": "text", "text": RIGHT}])],
        [said(WRONG), said("8", "tool"), said(RIGHT), said("done", "tool")],
    ]
    wrong = [WRONG, [said(WRONG)], [said(RIGHT), said(WRONG)], [said(WRONG), said(RIGHT, "tool")]]
    assert as_trl(accuracy, right + wrong) == [1.0] * len(right) + [0.0] * len(wrong)
    assert as_trl(accuracy, []) == [] and accuracy.__name__ == "accuracy"


def test_no_reply_raises():
    dice, pieces = random.Random(1), [*"38()+-*/^!=.,\n\0\ud800√²", "<answer>", "</answer>", "\\boxed{", "}", "9" * 30]
    garbled = ["".join(dice.choices(pieces, k=dice.randint(0, 40))) for _ in range(3000)]
    odd = [None, 24, b"8", [], [None], [{}], [said(None)], [said([7])], "(" * 100_000, "9^9^9^9", "1/0", "3+" * 50_000]
    rewards = as_trl(accuracy, garbled + odd)
    assert set(rewards) == {0.0} and {type(reward) for reward in rewards} == {float}
    assert [as_verl(reply) for reply in garbled + odd] == rewards
    assert as_verl("\ud800" + "so " * 50_000 + RIGHT) == 1.0


def test_a_reward_is_the_checker_s_verdict():
    puzzles = rm.puzzles(pool="1-20x4", hand="3-4", targets="1-50", count=200, seed=1)
    hands, targets = puzzles["nums"].to_list(), puzzles["target"].to_list()
    replies = [text.replace("+", "-") if at % 2 else text for at, text in enumerate(puzzles["expression"])]
    verdicts = [float(bool(rm.check(*puzzle))) for puzzle in zip(hands, targets, replies, strict=True)]
    assert accuracy(completions=replies, nums=hands, target=targets) == verdicts and set(verdicts) == {0.0, 1.0}


@pytest.mark.parametrize(
    ("ground_truth", "extra_info"),
    [
        (PUZZLE, {"num_turns": None, "rollout_reward_scores": {}}),
        ({"target": np.int64(24), "numbers": np.array([8, 3, 8, 3])}, None),
        (json.dumps(PUZZLE), {}),
        ("24", {"nums": [3, 3, 8, 8]}),
    ],
)
def test_verl_s_puzzle_is_found_where_data_sets_keep_it(ground_truth, extra_info):
    assert [as_verl(reply, ground_truth, extra_info) for reply in [RIGHT, WRONG]] == [1.0, 0.0]


def test_other_rules_and_names_come_from_a_grader_or_from_verl_s_keywords():
    grader = pickle.loads(pickle.dumps(Grader(study="countdown", target=24, nums_column="cards").accuracy))
    assert as_trl(grader, [RIGHT, WRONG], cards="3 3 8 8") == [0.0, 1.0]
    assert as_verl(WRONG, use="any", reward_router_address=None) == 1.0
    with pytest.raises(ValueError, match="'use'"):
        Grader(use="some")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"cards": [3, 8], "target": 24}, "no tiles under `nums`.*cards"),
        ({"nums": [3, 8]}, "no target"),
        ({"nums": None, "target": 24}, "not a tile"),
    ],
)
def test_a_puzzle_that_cannot_be_read_is_an_error_and_not_a_reward_of_zero(row, message):
    with pytest.raises(ValueError, match=message):
        as_trl(accuracy, ["3*8"], **row)


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("start", ["threads", "fork", "spawn"])
def test_rewards_work_in_other_threads_and_processes(start):
    rm.puzzles("twenty-four", count=5)
    calls = [("countdown", reply, PUZZLE) for reply in [RIGHT, WRONG] * 500]
    if start == "threads":
        with ThreadPoolExecutor(4) as pool:
            rewards = list(pool.map(compute_score, *zip(*calls, strict=True)))
    else:
        with multiprocessing.get_context(start).Pool(2) as pool:
            rewards = pool.starmap_async(compute_score, calls).get(60)
    assert rewards == [1.0, 0.0] * 500


def test_rewards_and_single_puzzles_import_no_other_package():
    script = """
import sys, reachmap
assert reachmap.rewards.accuracy(["3*8"], nums=[[3, 8]], target=[24]) == [1.0] and reachmap.solve([3, 8], 24)
print({"polars", "numpy"} & set(sys.modules))"""
    assert run(sys.executable, "-c", script).stdout == "set()\n"
