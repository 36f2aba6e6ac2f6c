"""A user's work on one column over time: teaching, running, checking. The review screen only shows it."""

from wrangler.sitting.drafts import Drafts
from wrangler.sitting.sitting import Sitting
from wrangler.sitting.spot_check import SpotCheck
from wrangler.sitting.survey import STATES, Survey, state

__all__ = ["STATES", "Drafts", "Sitting", "SpotCheck", "Survey", "state"]
