from wrangler.cli import main

main()
