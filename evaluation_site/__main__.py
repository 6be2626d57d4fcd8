from evaluation_site.cli import main

main()
