badflow 1
# A fenced request sees the data of the read before it.
needs rc
vary api = post_send, wr
when api=wr: needs wr_api

a, b = pair scatter=off
mine = reg_mr pd=a
theirs = reg_mr pd=b
batch a api=$api
  post a op=read sge=mine:0:256 remote=theirs:0
  post a op=write sge=mine:0:256 remote=theirs:1024 flags=signaled|fence
end
settle
expect_bytes theirs:1024:256 same_as=theirs:0
