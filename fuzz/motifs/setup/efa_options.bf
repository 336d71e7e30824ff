badflow 1
# Inline writes and processing hints on SRD.
weight 3
needs inline_write, hints
vary op = write, write_imm, send
vary hint = 0, 1

a, b = pair qp_flags=inline_write|hints $send_depth
repeat $few
	post_recv b
	post a api=wr op=$op flags=signaled|inline len=$short_len hints=$hint $split
	include traffic
end
