#!/usr/bin/env python
from evaluation_site.cli import main

if __name__ == "__main__":
    main()
