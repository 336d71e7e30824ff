badflow 1
# An extended CQ that has been polled empty holds as many completions as it says, also after a signature error.
needs mlx5, signature, cq_ex, virtual

queue = create_cq cqe=2 via=ex
a, b = pair cq=queue
key = create_mkey pd=a mkey_flags=indirect|signature
post_mkey a mkey=key wire_sig=crc32 len=1040
settle
post b op=write len=key.len remote=key:0
settle
repeat queue.cqe: post a op=write
