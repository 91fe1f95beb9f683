# Sourced at the repository's root: puts pytest and the Python linters on the PATH, installing them once.
if ! cmp -s tests/requirements.txt target/venv/installed; then
    python3 -m venv target/venv
    target/venv/bin/pip install --quiet --requirement tests/requirements.txt
    cp tests/requirements.txt target/venv/installed
fi
PATH=$PWD/target/venv/bin:$PATH
