import sys

from infini_build.cli.main import main

sys.exit(main())
