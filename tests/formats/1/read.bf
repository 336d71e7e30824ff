badflow 1
a, b = pair
post a op=read
