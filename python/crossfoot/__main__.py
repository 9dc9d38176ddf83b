from crossfoot.cli import main

raise SystemExit(main())
