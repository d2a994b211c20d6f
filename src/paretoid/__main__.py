"""`python -m paretoid` is the `paretoid` command."""

from paretoid.cli import main

raise SystemExit(main())
