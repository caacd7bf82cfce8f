"""Model files: safetensors, with the architecture in the metadata. See docs/model-files.md.

A file that any release has written must open in every later one. So the names and layouts in this
package are fixed: a change needs a new version number, and the old reading stays.
"""

from nn.storage.contents import ModelFileError
from nn.storage.models import load, load_optimizer, save

__all__ = ["ModelFileError", "load", "load_optimizer", "save"]
