badflow 1
# Eight reads in one batch.
a, b = pair ops=send|read
batch a api=wr
  repeat 8: post a op=read len=256
end
