from opscan.cli import run

run()
