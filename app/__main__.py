from touchline.cli.main import main

raise SystemExit(main())
