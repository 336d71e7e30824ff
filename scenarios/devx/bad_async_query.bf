badflow 1
# The kernel refuses a wrong asynchronous query at once, and the firmware does so in its answer.
needs devx, virtual

x = create_devx devx_object=flow_counter
answers = create_devx devx_object=cmd_comp
misnamed = devx_query x cmd_comp=answers devx_fault=number
too_long = devx_query x cmd_comp=answers out_len=65536+32
devx_query x cmd_comp=answers devx_fault=op_mod
refusal = read_devx answers
devx_query x cmd_comp=answers in_len=100 out_len=500
long = read_devx answers
expect misnamed result=einval
expect too_long result=refused
expect refusal firmware_status!=0
expect long answer_len=508 firmware_status=0
