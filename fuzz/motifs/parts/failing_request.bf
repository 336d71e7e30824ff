badflow 1
# A send from `a` that fails locally, by its range or by its key.
vary fault span = range bad.end:$len, key 0:$len:bad.lkey+1

bad = reg_mr pd=a
post a api=$api sge=bad:$span
