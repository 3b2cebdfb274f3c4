#include "io/s3/signature.h"

#include "tests/support/testing.h"

namespace hbulk {
namespace {

// The request, the made-up keys and the signature are the example of a GET in S3's documentation.
TEST(Signature, MatchesTheExampleOfAws) {
  S3Fields headers = {
      {"host", "examplebucket.s3.amazonaws.com"},
      {"range", "bytes=0-9"},
      {"x-amz-content-sha256", "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"}};
  Sign({"GET", "/test.txt", "", "us-east-1",
        std::chrono::sys_days(std::chrono::year(2013) / 5 / 24)},
       {"AKIAIOSFODNN7EXAMPLE", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"}, headers);
  EXPECT_THAT(
      headers["authorization"],
      testing::EndsWith("=f0e8bdb87c964420e857bd35b5d6ed310bd44f0170aba48dd91039c6036bdb41"));
}

TEST(Signature, EncodesEveryReservedByteOfAQuery) {
  EXPECT_EQ(CanonicalQuery({{"uploads", ""}, {"prefix", "a=1/b+c d~"}}),
            "prefix=a%3D1%2Fb%2Bc%20d~&uploads=");
}

}  // namespace
}  // namespace hbulk
