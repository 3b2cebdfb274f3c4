import signal

# A shell starts a background job with SIGINT ignored, and hbulk would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
