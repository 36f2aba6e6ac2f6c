"""Seeded tasks with known answers, for training the assessor and for placing a new model."""

from wrangler.training.drills.generator import FAMILIES, drill, drills

__all__ = ["FAMILIES", "drill", "drills"]
