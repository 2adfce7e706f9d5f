"""Turns pictures, sound and text into tensors, and fetches and converts models.

The program starts it on the host. A library is imported only where there is work for it, so that
data which was prepared before is found at once.
"""

from ort_data.service import serve

__all__ = ["serve"]
