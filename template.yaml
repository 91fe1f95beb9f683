AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Esteira. People, bots and AI agents working in one BPMN process.

Parameters:
  AdminEmail:
    Type: String
    Description: The first admin's login, and the address that alarms are sent to.
    AllowedPattern: ^[^@\s]+@[^@\s]+\.[^@\s]+$
  Architecture:
    Type: String
    Description: Must be the one that `sam build` was given.
    AllowedValues: [x86_64, arm64]
    Default: x86_64
  LogRetentionDays:
    Type: Number
    AllowedValues: [7, 14, 30, 90, 180, 365, 731, 1827]
    Default: 30
  MailFrom:
    Type: String
    Description: The sender of mail. Empty sends none. The SMTP URL goes in a secret named <stack>/smtp-url.
    Default: ""
  PublicUrl:
    Type: String
    Description: The base of the links in mail, when it is not the gateway's own address.
    AllowedPattern: ^(https://\S+)?$
    Default: ""
  OidcIssuer:
    Type: String
    Description: The provider for single sign-on. Empty turns it off. The client secret goes in a secret named <stack>/oidc-client-secret.
    AllowedPattern: ^(https://\S+)?$
    Default: ""
  OidcClientId:
    Type: String
    Default: ""
  OidcRedirectUrl:
    Type: String
    Description: The page that the provider sends the browser back to.
    Default: ""
  Screenshots:
    Type: String
    Description: Whether bots may attach screenshots to their runs.
    AllowedValues: ["on", "off"]
    Default: "on"

Globals:
  Function:
    CodeUri: functions/lambda
    Handler: bootstrap
    Runtime: provided.al2023
    Architectures: [!Ref Architecture]
    MemorySize: 256
    # The gateway waits 30 s.
    Timeout: 29
    LoggingConfig: {LogGroup: !Ref FunctionLogs}
    Environment:
      Variables:
        # Empty means AWS. `sam local` overrides only the variables that are declared.
        AWS_ENDPOINT_URL: ""
        ESTEIRA_LOG: info
        ESTEIRA_TABLE: !Ref Table
        ESTEIRA_BUCKET: !Ref Bucket
        ESTEIRA_QUEUE: !Ref Queue
        ESTEIRA_SIGNING_SECRET: !GetAtt SigningKey.Id
        # Spelled out, since the state machine and its worker each name the other.
        ESTEIRA_STATE_MACHINE: !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:stateMachine:${AWS::StackName}-engine
  # No CORS here: the gateway's headers would replace the functions' own.
  HttpApi:
    AccessLogSettings:
      DestinationArn: !GetAtt AccessLogs.Arn
      Format: >-
        {"requestId":"$context.requestId","time":"$context.requestTime","ip":"$context.identity.sourceIp",
        "method":"$context.httpMethod","path":"$context.path","status":"$context.status",
        "bytes":"$context.responseLength","ms":"$context.responseLatency","error":"$context.integrationErrorMessage"}

Resources:
  # Route groups. A prefix takes two routes, since {proxy+} does not match an empty rest.

  IdentityFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: rust-cargolambda, BuildProperties: {Binary: identity}}
    Properties:
      # CPU comes with memory, and a login hashes a password.
      MemorySize: 1024
      Environment:
        Variables:
          ESTEIRA_ADMIN_EMAIL: !Ref AdminEmail
          ESTEIRA_ADMIN_SECRET: !GetAtt AdminPassword.Id
          ESTEIRA_OIDC_ISSUER: !Ref OidcIssuer
          ESTEIRA_OIDC_CLIENT_ID: !Ref OidcClientId
          ESTEIRA_OIDC_REDIRECT_URL: !Ref OidcRedirectUrl
          ESTEIRA_OIDC_SECRET: !Sub ${AWS::StackName}/oidc-client-secret
      Policies:
        - !Ref RecordsPolicy
        - !Ref RoutesPolicy
        - Statement:
            - {Effect: Allow, Action: secretsmanager:GetSecretValue, Resource: !GetAtt AdminPassword.Id}
            - Effect: Allow
              Action: secretsmanager:GetSecretValue
              Resource: !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:${AWS::StackName}/oidc-client-secret-??????
      Events:
        UnderAuth: {Type: HttpApi, Properties: {Method: ANY, Path: "/api/auth/{proxy+}"}}
        UnderAdmin: {Type: HttpApi, Properties: {Method: ANY, Path: "/api/admin/{proxy+}"}}
        Members: {Type: HttpApi, Properties: {Method: ANY, Path: /api/a/members}}
        UnderMembers: {Type: HttpApi, Properties: {Method: ANY, Path: "/api/a/members/{proxy+}"}}
        ProcessRoles: {Type: HttpApi, Properties: {Method: ANY, Path: /api/a/process-roles}}
        ApiKeys: {Type: HttpApi, Properties: {Method: ANY, Path: /api/a/api-keys}}
        UnderApiKeys: {Type: HttpApi, Properties: {Method: ANY, Path: "/api/a/api-keys/{proxy+}"}}
        AuditLog: {Type: HttpApi, Properties: {Method: ANY, Path: /api/a/audit-log}}
        Notifications: {Type: HttpApi, Properties: {Method: ANY, Path: /api/a/notifications}}
        UnderNotifications: {Type: HttpApi, Properties: {Method: ANY, Path: "/api/a/notifications/{proxy+}"}}

  ProcessFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: rust-cargolambda, BuildProperties: {Binary: process}}
    Properties:
      MemorySize: 512
      Policies:
        - !Ref RecordsPolicy
        - !Ref RoutesPolicy
        - !Ref WakePolicy
        - Statement:
            - Effect: Allow
              Action: [s3:GetObject, s3:PutObject]
              Resource: [!Sub "${Bucket.Arn}/uploads/*", !Sub "${Bucket.Arn}/attachments/*"]
      Events:
        Definitions: {Type: HttpApi, Properties: {Method: ANY, Path: /api/a/definitions}}
        UnderDefinitions: {Type: HttpApi, Properties: {Method: ANY, Path: "/api/a/definitions/{proxy+}"}}
        Decisions: {Type: HttpApi, Properties: {Method: ANY, Path: /api/a/decisions}}
        UnderDecisions: {Type: HttpApi, Properties: {Method: ANY, Path: "/api/a/decisions/{proxy+}"}}
        OfferedDmnTemplates: {Type: HttpApi, Properties: {Method: ANY, Path: /api/a/decision-templates}}
        DmnTemplates: {Type: HttpApi, Properties: {Method: ANY, Path: /api/admin/dmn-templates}}
        UnderDmnTemplates: {Type: HttpApi, Properties: {Method: ANY, Path: "/api/admin/dmn-templates/{proxy+}"}}
        Instances: {Type: HttpApi, Properties: {Method: ANY, Path: /api/a/instances}}
        UnderInstances: {Type: HttpApi, Properties: {Method: ANY, Path: "/api/a/instances/{proxy+}"}}
        Tasks: {Type: HttpApi, Properties: {Method: ANY, Path: /api/a/tasks}}
        UnderTasks: {Type: HttpApi, Properties: {Method: ANY, Path: "/api/a/tasks/{proxy+}"}}
        MyTasks: {Type: HttpApi, Properties: {Method: ANY, Path: /api/me/tasks}}
        UnderForms: {Type: HttpApi, Properties: {Method: ANY, Path: "/api/a/forms/{proxy+}"}}
        Attachments: {Type: HttpApi, Properties: {Method: ANY, Path: /api/a/attachments}}
        UnderAttachments: {Type: HttpApi, Properties: {Method: ANY, Path: "/api/a/attachments/{proxy+}"}}
        UnderHistory: {Type: HttpApi, Properties: {Method: ANY, Path: "/api/a/history/{proxy+}"}}
        Messages: {Type: HttpApi, Properties: {Method: ANY, Path: /api/a/messages}}
        Signals: {Type: HttpApi, Properties: {Method: ANY, Path: /api/a/signals}}
        Connectors: {Type: HttpApi, Properties: {Method: ANY, Path: /api/a/connectors}}
        UnderConnectors: {Type: HttpApi, Properties: {Method: ANY, Path: "/api/a/connectors/{proxy+}"}}
        Uploads: {Type: HttpApi, Properties: {Method: ANY, Path: /api/a/uploads}}

  BotsFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: rust-cargolambda, BuildProperties: {Binary: bots}}
    Properties:
      Environment:
        Variables:
          ESTEIRA_SCREENSHOTS: !Ref Screenshots
      Policies:
        - !Ref RecordsPolicy
        - !Ref RoutesPolicy
        - !Ref WakePolicy
        - Statement:
            - Effect: Allow
              Action: [s3:GetObject, s3:PutObject]
              Resource: !Sub "${Bucket.Arn}/attachments/*"
      Events:
        Bots: {Type: HttpApi, Properties: {Method: ANY, Path: /api/a/bots}}
        UnderBots: {Type: HttpApi, Properties: {Method: ANY, Path: "/api/a/bots/{proxy+}"}}
        BotRuns: {Type: HttpApi, Properties: {Method: ANY, Path: /api/a/bot-runs}}
        UnderBotRuns: {Type: HttpApi, Properties: {Method: ANY, Path: "/api/a/bot-runs/{proxy+}"}}
        Events: {Type: HttpApi, Properties: {Method: ANY, Path: /api/a/events}}
        UnderEvents: {Type: HttpApi, Properties: {Method: ANY, Path: "/api/a/events/{proxy+}"}}
        AgentRuns: {Type: HttpApi, Properties: {Method: ANY, Path: /v1/runs}}
        UnderAgentRuns: {Type: HttpApi, Properties: {Method: ANY, Path: "/v1/runs/{proxy+}"}}
        UnderAgentTasks: {Type: HttpApi, Properties: {Method: ANY, Path: "/v1/tasks/{proxy+}"}}
        Health: {Type: HttpApi, Properties: {Method: ANY, Path: /v1/health}}

  TelemetryFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: rust-cargolambda, BuildProperties: {Binary: telemetry}}
    Properties:
      Policies:
        - !Ref RecordsPolicy
        - !Ref RoutesPolicy
        - Statement:
            - {Effect: Allow, Action: sqs:SendMessage, Resource: !GetAtt Queue.Arn}
            - {Effect: Allow, Action: s3:PutObject, Resource: !Sub "${Bucket.Arn}/messages/*"}
      Events:
        Ingest: {Type: HttpApi, Properties: {Method: ANY, Path: /v1/ingest}}
        Issues: {Type: HttpApi, Properties: {Method: ANY, Path: /api/a/issues}}
        UnderIssues: {Type: HttpApi, Properties: {Method: ANY, Path: "/api/a/issues/{proxy+}"}}
        Transactions: {Type: HttpApi, Properties: {Method: ANY, Path: /api/a/transactions}}
        UnderTransactions: {Type: HttpApi, Properties: {Method: ANY, Path: "/api/a/transactions/{proxy+}"}}
        Monitors: {Type: HttpApi, Properties: {Method: ANY, Path: /api/a/monitors}}
        UnderMonitors: {Type: HttpApi, Properties: {Method: ANY, Path: "/api/a/monitors/{proxy+}"}}

  WebFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: rust-cargolambda, BuildProperties: {Binary: web}}
    Properties:
      MemorySize: 128
      Events:
        EverythingElse: {Type: HttpApi}

  # Workers

  EngineFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: rust-cargolambda, BuildProperties: {Binary: engine}}
    Properties:
      MemorySize: 512
      Timeout: 300
      Policies: [!Ref RecordsPolicy, !Ref WakePolicy]

  StateMachine:
    Type: AWS::Serverless::StateMachine
    Properties:
      Name: !Sub ${AWS::StackName}-engine
      Type: STANDARD
      DefinitionUri: infra/engine.asl.json
      DefinitionSubstitutions:
        Partition: !Ref AWS::Partition
        EngineFunction: !GetAtt EngineFunction.Arn
      Policies:
        - Statement:
            - {Effect: Allow, Action: lambda:InvokeFunction, Resource: !GetAtt EngineFunction.Arn}

  TickFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: rust-cargolambda, BuildProperties: {Binary: tick}}
    Properties:
      MemorySize: 512
      # It takes rows for half of this, so until the next tick begins.
      Timeout: 120
      # The next tick does whatever this one did not.
      EventInvokeConfig: {MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 60}
      Environment:
        Variables:
          ESTEIRA_MAIL_FROM: !Ref MailFrom
          ESTEIRA_SMTP_SECRET: !Sub ${AWS::StackName}/smtp-url
          ESTEIRA_PUBLIC_URL: !Ref PublicUrl
          ESTEIRA_GATEWAY_URL: !Sub https://${ServerlessHttpApi}.execute-api.${AWS::Region}.${AWS::URLSuffix}
      Policies:
        - !Ref RecordsPolicy
        - !Ref WakePolicy
        - Statement:
            - Effect: Allow
              Action: [s3:DeleteObject]
              Resource: !Sub "${Bucket.Arn}/*"
            # Secrets Manager ends an ARN with six random characters.
            - Effect: Allow
              Action: secretsmanager:GetSecretValue
              Resource: !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:${AWS::StackName}/smtp-url-??????
      Events:
        EachMinute:
          Type: Schedule
          Properties: {Schedule: rate(1 minute)}

  ConsumerFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: rust-cargolambda, BuildProperties: {Binary: consumer}}
    Properties:
      Timeout: 60
      Policies:
        - !Ref RecordsPolicy
        - Statement:
            - Effect: Allow
              Action: [s3:GetObject, s3:DeleteObject]
              Resource: !Sub "${Bucket.Arn}/messages/*"
            - Effect: Allow
              Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
              Resource: !GetAtt Queue.Arn

  # Not an SQS event of the function, which would let its role read every queue of the account.
  ConsumerTrigger:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      FunctionName: !Ref ConsumerFunction
      EventSourceArn: !GetAtt Queue.Arn
      BatchSize: 100
      MaximumBatchingWindowInSeconds: 1
      FunctionResponseTypes: [ReportBatchItemFailures]
      # A storm of errors must not take the account's concurrency from the API.
      ScalingConfig: {MaximumConcurrency: 8}

  # Permissions that several functions have

  RecordsPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Read and write records, which are in the table or, when large, in the bucket.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          # A transaction is allowed by the actions within it.
          - Effect: Allow
            Action:
              - dynamodb:GetItem
              - dynamodb:BatchGetItem
              - dynamodb:Query
              - dynamodb:PutItem
              - dynamodb:UpdateItem
              - dynamodb:DeleteItem
            Resource: !GetAtt Table.Arn
          - {Effect: Allow, Action: [s3:GetObject, s3:PutObject], Resource: !Sub "${Bucket.Arn}/records/*"}
          # Without it S3 answers 403 for a missing object.
          - {Effect: Allow, Action: s3:ListBucket, Resource: !GetAtt Bucket.Arn}

  RoutesPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Check tokens, and hand over answers that are too large for Lambda.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: secretsmanager:GetSecretValue, Resource: !GetAtt SigningKey.Id}
          - {Effect: Allow, Action: [s3:GetObject, s3:PutObject], Resource: !Sub "${Bucket.Arn}/answers/*"}

  WakePolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Start executions for the engine's work.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: states:StartExecution
            Resource: !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:stateMachine:${AWS::StackName}-engine

  # Data. The table, the bucket and the encryption key outlive the stack.

  Table:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions: [{AttributeName: pk, AttributeType: S}, {AttributeName: sk, AttributeType: S}]
      KeySchema: [{AttributeName: pk, KeyType: HASH}, {AttributeName: sk, KeyType: RANGE}]
      TimeToLiveSpecification: {AttributeName: expires, Enabled: true}
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}

  Bucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      PublicAccessBlockConfiguration:
        {BlockPublicAcls: true, BlockPublicPolicy: true, IgnorePublicAcls: true, RestrictPublicBuckets: true}
      BucketEncryption:
        ServerSideEncryptionConfiguration: [{ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}}]
      # Any origin, since only a signed URL gets in.
      CorsConfiguration:
        CorsRules: [{AllowedMethods: [GET, PUT], AllowedOrigins: ["*"], AllowedHeaders: ["*"], MaxAge: 3600}]
      # A table restored to an earlier time names objects that have been deleted since.
      VersioningConfiguration: {Status: Enabled}
      LifecycleConfiguration:
        Rules:
          - Id: AsFarBackAsTheTable
            Status: Enabled
            NoncurrentVersionExpiration: {NoncurrentDays: 35}
            ExpiredObjectDeleteMarker: true
          - Id: Answers
            Status: Enabled
            Prefix: answers/
            ExpirationInDays: 1
            NoncurrentVersionExpiration: {NoncurrentDays: 1}

  BucketPolicy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref Bucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt Bucket.Arn, !Sub "${Bucket.Arn}/*"]
            Condition: {Bool: {aws:SecureTransport: "false"}}

  Queue:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      # Six times the consumer's timeout, as Lambda advises.
      VisibilityTimeout: 360
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetters.Arn, maxReceiveCount: 5}

  DeadLetters:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600

  SigningKey:
    Type: AWS::SecretsManager::Secret
    Properties:
      Description: Signs Esteira's tokens.
      GenerateSecretString: {PasswordLength: 64, ExcludePunctuation: true}

  EncryptionKey:
    Type: AWS::SecretsManager::Secret
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Description: For the secrets that tenants store in Esteira's table.
      GenerateSecretString: {PasswordLength: 64, ExcludePunctuation: true}

  AdminPassword:
    Type: AWS::SecretsManager::Secret
    Properties:
      Description: The password that Esteira's first admin is created with.
      GenerateSecretString: {PasswordLength: 32, ExcludePunctuation: true}

  # Logs and alarms

  FunctionLogs:
    Type: AWS::Logs::LogGroup
    Properties: {RetentionInDays: !Ref LogRetentionDays}

  AccessLogs:
    Type: AWS::Logs::LogGroup
    Properties: {RetentionInDays: !Ref LogRetentionDays}

  # Work that fails is retried from its row, which no metric of Lambda's shows.
  LoggedErrors:
    Type: AWS::Logs::MetricFilter
    Properties:
      LogGroupName: !Ref FunctionLogs
      FilterPattern: '?ERROR ?"a backlog is left"'
      MetricTransformations: [{MetricNamespace: !Sub "Esteira/${AWS::StackName}", MetricName: Errors, MetricValue: "1"}]

  Alarms:
    Type: AWS::SNS::Topic
    Properties:
      Subscription: [{Protocol: email, Endpoint: !Ref AdminEmail}]

  LoggedErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A function logged an error, or the tick left a backlog.
      Namespace: !Sub Esteira/${AWS::StackName}
      MetricName: Errors
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      Threshold: 0
      ComparisonOperator: GreaterThanThreshold
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  ApiAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The API answered with a server error.
      Namespace: AWS/ApiGateway
      MetricName: 5xx
      Dimensions: [{Name: ApiId, Value: !Ref ServerlessHttpApi}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      Threshold: 0
      ComparisonOperator: GreaterThanThreshold
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  ExecutionsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The engine worker kept failing, so timers and bot results are late.
      Namespace: AWS/States
      MetricName: ExecutionsFailed
      Dimensions: [{Name: StateMachineArn, Value: !Ref StateMachine}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      Threshold: 0
      ComparisonOperator: GreaterThanThreshold
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  TickErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The tick failed, so lost wake-ups and deadlines are waiting.
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref TickFunction}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      Threshold: 0
      ComparisonOperator: GreaterThanThreshold
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  TickStoppedAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The tick has not run for 15 minutes.
      Namespace: AWS/Lambda
      MetricName: Invocations
      Dimensions: [{Name: FunctionName, Value: !Ref TickFunction}]
      Statistic: Sum
      Period: 900
      EvaluationPeriods: 1
      Threshold: 1
      ComparisonOperator: LessThanThreshold
      TreatMissingData: breaching
      AlarmActions: [!Ref Alarms]

  DeadLettersAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A message failed five times and is in the dead-letter queue.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt DeadLetters.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      Threshold: 0
      ComparisonOperator: GreaterThanThreshold
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

Outputs:
  Url:
    Description: The API. Swagger UI is at /swagger-ui.html.
    Value: !Sub https://${ServerlessHttpApi}.execute-api.${AWS::Region}.${AWS::URLSuffix}
  AdminPasswordCommand:
    Description: Prints the first admin's password.
    Value: !Sub aws secretsmanager get-secret-value --region ${AWS::Region} --secret-id ${AdminPassword} --query SecretString --output text
