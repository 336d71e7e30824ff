badflow 1
# A destroy that takes several commands may fail at any of them, and the next one finishes it.
needs virtual, mlx5
vary object create = signature "create_mkey mkey_flags=indirect|signature", xrc_srq "create_srq xrcd=shared", \
  dct "create_qp type=dct", xrc_recv "create_qp type=xrc_recv"
vary nth = 1..3
omit object!=signature nth!=1

shared = open_xrcd
x = $create
choose fail_destroy=$nth
refused = destroy x
again = destroy x
expect refused result=enomem
expect again result=ok
