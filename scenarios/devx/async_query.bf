badflow 1
# Each asynchronous query is answered once, with its cookie, and a short read loses nothing.
needs devx
vary object create = cq "create_devx devx_object=cq", qp "create_qp type=devx"

x = $create
other = create_devx devx_object=cmd_comp
answers = create_devx devx_object=cmd_comp
early = read_devx answers
devx_query x cmd_comp=answers devx_cookie=0x8877665544332211
short = read_devx answers out_len=279
exact = read_devx answers out_len=280
repeat 3: devx_query x cmd_comp=answers devx_cookie=i
elsewhere = read_devx other
repeat 3: read_devx answers
late = read_devx answers
devx_query x cmd_comp=answers
destroy answers
expect early result=eagain
expect short result=refused
expect exact devx_cookie=0x8877665544332211 firmware_status=0 answer_len=280
expect elsewhere result=eagain
expect late result=eagain
