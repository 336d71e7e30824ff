badflow 1
# The order of writes is told as a yes or no, or as capabilities that agree with it.
vary flags = none, return_caps, device_only, 0x100
vary type = reliable, dc
vary state = init, rts
omit flags!=none state=init
omit flags!=none type=dc

a, b = pair type=$type peer_state=$state
told = query_qp_data_in_order b order_flags=$flags
expect told order_caps=0|2|3
when flags=none|device_only: expect told in_order=0..1
when flags=0x100: expect told in_order=0
