"""The GRPO recipe, on a real model that the test downloads."""

import runpy
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM

from touchline.agents import make_text_env

RECIPE = runpy.run_path(str(Path(__file__).parents[2] / "examples/trl_grpo/train.py"))
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def test_a_reply_is_paid_the_result_of_its_own_game_every_time():
    env, results = make_text_env("card_battler", compact=True), set()
    for seed in range(12):
        prompts, (info,) = RECIPE["decision"](env, seed, 5)
        paid = [RECIPE["outcome"](env, seed, 5, info["legal_moves"][0]) for _ in range(2)]
        assert paid[0] == paid[1]
        assert RECIPE["decision"](env, seed, 5)[0] == prompts
        results.add(paid[0])
    assert results == {-1, 1}
    assert RECIPE["outcome"](env, 0, 5, "Hmm.") == RECIPE["MISREAD"]


def test_a_few_steps_change_the_model_and_save_it(tmp_path):
    arguments = f"--model {MODEL} --steps 3 --group-size 4 --no-rules --out".split()
    trainer = RECIPE["main"]([*arguments, str(tmp_path)])
    steps = [line for line in trainer.state.log_history if "reward" in line]
    assert len(steps) == 3
    assert all(step["grad_norm"] > 0 for step in steps)
    before, after = (
        AutoModelForCausalLM.from_pretrained(name, dtype="float32") for name in (MODEL, tmp_path)
    )
    assert not torch.equal(before.lm_head.weight, after.lm_head.weight)
