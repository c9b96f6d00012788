name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write
  packages: write

jobs:
  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: "25"
      - uses: azure/setup-helm@v4

      - name: Install Maven 3.10
        run: |
          mvn --batch-mode --quiet dependency:unpack -Dartifact=org.apache.maven:apache-maven:3.10.3:tar.gz:bin \
            -DoutputDirectory="$RUNNER_TEMP"
          echo "$RUNNER_TEMP/apache-maven-3.10.3/bin" >>"$GITHUB_PATH"

      - name: Check that the tag is the version
        run: |
          version=$(mvn --batch-mode --quiet help:evaluate -Dexpression=project.version -DforceStdout)
          if [[ "$GITHUB_REF_NAME" != "v$version" ]]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but pom.xml says $version."
            exit 1
          fi
          {
            echo "VERSION=$version"
            echo "IMAGE=ghcr.io/${GITHUB_REPOSITORY,,}"
            echo "CHARTS=oci://ghcr.io/${GITHUB_REPOSITORY_OWNER,,}/charts"
          } >>"$GITHUB_ENV"

      - name: Build and test
        run: mvn --batch-mode --no-transfer-progress -Pdist verify

      - name: Push the image
        env:
          TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          mvn --batch-mode --no-transfer-progress jib:build -Dimage.repository="$IMAGE"

      - name: Push the chart, with that image as its default
        env:
          TOKEN: ${{ github.token }}
        run: |
          sed -i -e '/# A placeholder/d' \
            -e "s|^  repository: probesync$|  repository: $IMAGE|" \
            -e "s|^  digest: \"\"$|  digest: $(cat target/jib-image.digest)|" deploy/helm/probesync/values.yaml
          helm package deploy/helm/probesync --destination target
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          helm push "target/probesync-$VERSION.tgz" "$CHARTS"

      - name: Publish the jar, the tarball, the chart and the SBOM
        working-directory: target
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          files=(probesync.jar "probesync-$VERSION".{tar.gz,tgz,cdx.json})
          sha256sum "${files[@]}" >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes "${files[@]}" SHA256SUMS
