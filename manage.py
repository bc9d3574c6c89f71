#!/usr/bin/env python
from animestudio.cli import main

if __name__ == "__main__":
    main()
