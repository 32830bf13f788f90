"""What a policy's network reads, and the files that hold one."""
