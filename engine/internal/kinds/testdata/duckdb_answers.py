"""Answers the queries on standard input, a JSON object of SQL by name, over the files in this folder."""

import json
import pathlib
import sys

import duckdb

db = duckdb.connect()
db.execute("set threads = 1")
for path in pathlib.Path().iterdir():
    db.execute(f"create table {path.stem} as from '{path}'")
answers = {}
for name, sql in json.load(sys.stdin).items():
    result = db.execute(sql)
    columns = [column[0] for column in result.description]
    answers[name] = [dict(zip(columns, row)) for row in result.fetchall()]
json.dump(answers, sys.stdout, default=float)
