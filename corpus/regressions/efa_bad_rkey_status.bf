badflow 1
# A read with a bad rkey fails with REM_ACCESS_ERR.
needs efa, read

a, b = pair
mr = reg_mr
post a op=read remote=mr:0:mr.rkey+1
