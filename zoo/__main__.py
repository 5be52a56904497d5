"""`python -m wordzoo`"""

import sys

from wordzoo.cli.main import main

sys.exit(main())
