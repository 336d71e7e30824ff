badflow 1
# The order of writes is that which the device reports.
needs model
vary lacks = none, data_in_order
when lacks!=none: needs virtual

choose lacks=$lacks
open_device
a, b = pair
order = query_qp_data_in_order a
# Only a libefa that has inline writes is sure to have this call.
when lacks=none: expect order order_caps=2 in_order=0 if=inline_write
when lacks=none: expect order in_order=1 if=mlx5
when lacks=data_in_order: expect order order_caps=0 in_order=0
