from depth_recognition.cli.main import main

raise SystemExit(main())
