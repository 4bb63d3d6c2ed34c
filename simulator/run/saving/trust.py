"""OLD FACE"""

from simulator.run.saving.storage import Untrusted as Untrusted
from simulator.run.saving.storage import code_named as code_named
