package streaming

import "os"

const bytesToRead = 0x4004667f // FIONREAD

func enlarge(*os.File) {}
