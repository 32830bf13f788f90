"""Train a language model on one of Touchline's games with TRL's GRPO.

Each prompt is one decision from a game that `heuristic` has played so far. The model's replies to
it form a group. Each is played in a copy of that game, `heuristic` plays on to the end, and the
result is the reward.

    pip install trl
    python examples/trl_grpo/train.py --steps 3 --no-rules
"""

import argparse
from difflib import SequenceMatcher

import numpy as np
import torch
from datasets import Dataset
from transformers import AutoTokenizer
from trl import GRPOConfig, GRPOTrainer

from touchline.agents import load_agent, make_text_env

MISREAD = -2.0  # worse than a loss, so that a legal move always beats none
MOST_MOVES_BEFORE = 30


def taught(env, infos):
    """The teacher's reply in each game that has not ended."""
    moves = iter(load_agent("heuristic", env.game)(env.views))
    return [env.game.action_names[next(moves)] if info["legal_moves"] else None for info in infos]


def decision(env, seed, moves_before):
    """Brings every game of `env` to the same decision, and returns its prompts and infos."""
    prompts, infos = env.reset(seed=seed)
    for _ in range(moves_before):
        if infos[0]["legal_moves"]:
            prompts, *_, infos = env.step(taught(env, infos))
    return prompts, infos


def outcome(env, seed, moves_before, reply):
    """The reward for a reply at that decision. The seed fixes the deal and the opponent's luck."""
    decision(env, seed, moves_before)
    _, rewards, _, _, infos = env.step([reply])
    if infos[0]["misread"]:
        return MISREAD
    while infos[0]["legal_moves"]:
        _, paid, _, _, infos = env.step(taught(env, infos))
        rewards += paid
    return float(rewards[0])


def first_line(completion):
    return completion.strip().partition("\n")[0]


def spelling(completions, legal_moves, **_):
    """Up to 1 for a reply that is like a legal move, so that a group with none still teaches."""
    return [
        max(SequenceMatcher(None, first_line(text), move).ratio() for move in moves)
        for text, moves in zip(completions, legal_moves, strict=True)
    ]


def make_dataset(env, tokenizer, size, rules):
    rows, rng = [], np.random.default_rng(0)
    system = env.system_prompt if rules else "Answer with one of the legal moves."
    while len(rows) < size:
        deal, moves_before = int(rng.integers(2**32)), int(rng.integers(MOST_MOVES_BEFORE + 1))
        (prompt,), (info,) = decision(env, deal, moves_before)
        if info["legal_moves"]:
            chat = [{"role": "system", "content": system}, {"role": "user", "content": prompt}]
            text = tokenizer.apply_chat_template(chat, add_generation_prompt=True, tokenize=False)
            # The reply is begun for the model, or a small one would seldom name a move.
            where = {"deal": deal, "moves_before": moves_before}
            rows.append({"prompt": f"{text}Move:", "legal_moves": info["legal_moves"], **where})
    return Dataset.from_list(rows)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--game", default="card_battler")
    parser.add_argument("--steps", type=int, default=100, help="updates, each on one group")
    parser.add_argument("--group-size", type=int, default=8, help="replies to each prompt")
    parser.add_argument("--no-rules", action="store_true", help="a far shorter system prompt")
    parser.add_argument("--out", default="out/grpo", help="the folder for the trained model")
    args = parser.parse_args(arguments)

    env = make_text_env(args.game, opponent="heuristic", compact=True)
    tokenizer = AutoTokenizer.from_pretrained(args.model)

    def result(completions, deal, moves_before, **_):
        replies = map(first_line, completions)
        return [outcome(env, *one) for one in zip(deal, moves_before, replies, strict=True)]

    has_gpu = torch.cuda.is_available()
    trainer = GRPOTrainer(
        model=args.model,
        processing_class=tokenizer,
        reward_funcs=[result, spelling],
        train_dataset=make_dataset(env, tokenizer, args.steps, not args.no_rules),
        args=GRPOConfig(
            output_dir=args.out,
            max_steps=args.steps,
            num_generations=args.group_size,
            per_device_train_batch_size=args.group_size,
            max_completion_length=12,
            learning_rate=1e-5,
            logging_steps=1,
            save_strategy="no",
            report_to="none",
            use_cpu=not has_gpu,
            bf16=has_gpu,
            activation_checkpointing=has_gpu,
        ),
    )
    trainer.train()
    trainer.save_model()
    return trainer


if __name__ == "__main__":
    main()
