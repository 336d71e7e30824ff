badflow 1
# What the firmware does not offer is refused as unsupported.
needs devx, virtual

choose lacks=lag|general_objects
own = open_device
a, b = pair
h = create_ah
asked = query_lag_port a
port = set_lag_port a
sport = set_udp_sport a
number = create_devx devx_object=reserved_qpn
mapping = map_ah h devx_queue=a
expect asked result=eopnotsupp
expect port result=eopnotsupp
expect sport result=eopnotsupp
expect number result=eopnotsupp
expect mapping result=eopnotsupp
