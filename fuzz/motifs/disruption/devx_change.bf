badflow 1
# A running QP is changed and read through DevX.
weight 2
needs devx
vary change = lag, sport, nothing, address
vary port = 1, 2

a, b = pair
when maybe=yes: devx_general general=query_lag
when change=lag: set_lag_port $either_qp lag_port=$port
when change=lag: query_lag_port $either_qp
when change=sport: set_udp_sport $either_qp
when change=nothing: devx_modify $either_qp
when change=address: h = create_ah pd=a grh=yes
when change=address: map_ah h devx_queue=a
devx_query $either_qp
