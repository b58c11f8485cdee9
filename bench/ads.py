"""The ad job in DuckDB. Only the query is timed, not the start of Python."""
import sys
import time

packages, source, result = sys.argv[1:]
sys.path.insert(0, packages)
import duckdb

began, began_cpu = time.perf_counter(), time.process_time()
duckdb.execute(f"""
    copy (
        select ad_id, event_time - event_time % 10000 as window_start, count(*) as views, sum(price) as spent
        from '{source}' where event_type = 'view' group by all
    ) to '{result}'""")
print("took", time.perf_counter() - began, time.process_time() - began_cpu)
