badflow 1
# The judge has given up, and the known crash must keep its key.
c = create_cq command_field=log_size command_value=4
a, b = pair max_send_wr=1
post a
post a api=wr
