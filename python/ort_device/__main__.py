import sys

from ort_device.cli import main

sys.exit(main())
