badflow 1
# A layout may have as many entries as its mkey and the QP's inline room allow; one more is refused.
needs mkey
vary layout = list, interleaved
vary builder = legacy, configure
vary entries = 1, 4, 7, 12
vary count sges = under key.max_entries-1, limit key.max_entries, over key.max_entries+1

a, b = pair scatter=off
key = create_mkey pd=b max_entries=$entries
setup = post_mkey b mkey=key builder=$builder layout=$layout len=256 sges=$sges
settle
when count=under: w = post a op=write len=256 remote=key:0
settle
when count=under: expect w status=success data=w
when count=limit layout=list: expect setup status=success opcode=mkey
when count=limit layout=interleaved: expect setup result=ok|enomem
when count=over: expect setup result=enomem
