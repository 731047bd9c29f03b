// Moving the calling thread between the host's cores.
#pragma once

namespace warpwatch {

class CoreChanger {
 public:
  CoreChanger();

  // Goes to the next core that the thread may use, and leaves its affinity as it was. It keeps to
  // the cores that share its last cache, and so to its memory. False if there is none, or if other
  // threads of the process have been at work since this object was made: it might land on one of
  // theirs, and the slowness that they cause is the program's own.
  [[nodiscard]] bool leave_core() const;

 private:
  double own_seconds_, process_seconds_;
};

}  // namespace warpwatch
