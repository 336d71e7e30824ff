badflow 1
# Port 17 of a bond does not exist, and is not port 1.
needs devx, lag, virtual

a, b = pair
set_lag_port a lag_port=17
query_lag_port a
