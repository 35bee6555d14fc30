import sys

from head_body_pose.commands.main import main

sys.exit(main())
