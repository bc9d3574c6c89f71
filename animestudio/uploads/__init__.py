"""Files on their way to a job. They travel as one parcel, in pieces, so that a folder can be larger than a request."""
