# A Linux for grading on machines that have no sandbox of their own. docs/sandbox.md says how to run it.
FROM python:3.12-slim

COPY pyproject.toml README.md LICENSE /source/
COPY grader /source/grader
COPY exercises /source/exercises
COPY reference_solutions /source/reference_solutions
RUN pip install --no-cache-dir /source xgboost-cpu && rm -r /source

# Any user id may run the image, so the caches go where all may write.
ENV HOME=/tmp/home
RUN mkdir --mode=1777 /tmp/home
USER 1000:1000
WORKDIR /course
ENTRYPOINT ["grader"]
CMD ["doctor"]
