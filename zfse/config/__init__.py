"""What the user asked for: where the files are, the settings, and the handlers of each stage."""

from zfse.config.loader import Config, load
from zfse.config.paths import Paths
from zfse.config.settings import General
from zfse.config.steps import Step

__all__ = ["Config", "General", "Paths", "Step", "load"]
